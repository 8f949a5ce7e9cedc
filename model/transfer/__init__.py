"""What a checkpoint keeps of a base: the inputs that cities share, and the network on them."""
