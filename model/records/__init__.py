"""How far errors in the recorded targets can move the predictions that were learnt from them."""
