"""Scalers and projections that are fitted once, on the city as it was trained."""

from collections.abc import Callable, Mapping

from torch import Tensor, nn


class Frozen(nn.Module):
    """Named buffers. Fitting and serving are one code path: the first use of a name fits it."""

    def value(self, name: str, fit: Callable[[], Tensor]) -> Tensor:
        if name not in self._buffers:
            self.register_buffer(name, fit().detach().contiguous())
        return self.get_buffer(name)

    def centred(self, name: str, x: Tensor, by_column: bool = False) -> Tensor:
        """x [N, F] with mean zero and a mean squared row norm of one."""
        x = x - self.value(f"{name}_mean", lambda: x.mean(0))

        def scale() -> Tensor:
            variance = x.square().mean(0)
            spread = (variance * x.shape[1] if by_column else variance.sum()).sqrt()
            # What is constant up to rounding holds no information, and must not be magnified.
            return (1 / spread).where(spread > 1e-4, 0)

        return x * self.value(f"{name}_scale", scale)


def restore(module: nn.Module, state: Mapping[str, Tensor]) -> None:
    """Load a state whose frozen buffers a new module does not have yet."""
    for key, tensor in state.items():
        path, _, name = key.rpartition(".")
        if isinstance(owner := module.get_submodule(path), Frozen):
            owner.register_buffer(name, tensor)
    module.load_state_dict(state)
