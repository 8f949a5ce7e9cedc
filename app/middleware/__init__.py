"""What every request passes through, in the order that `eupas.app.api` gives."""
