"""Torch is made to claim a card. `make gpu` tries a real one."""

import pytest
import torch

from eupas.model.devices import pick_device
from eupas.model.errors import EupasError


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ("no kernel image is available for execution on the device", "supports this card"),
        ("CUDA-capable device(s) is/are busy or unavailable", "nvidia-smi"),
    ],
)
def test_a_card_that_runs_no_kernel_is_not_used(monkeypatch, caplog, fault, remedy):
    def fail(*arguments, device):
        raise torch.AcceleratorError(f"CUDA error: {fault}\nFor debugging consider passing ...")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    assert pick_device("cpu").type == "cpu" and not caplog.text
    assert pick_device("auto").type == "cpu"
    with pytest.raises(EupasError, match="--device cpu") as refusal:
        pick_device("cuda")
    for message in (caplog.text, str(refusal.value)):
        assert fault in message and remedy in message and "debugging" not in message


def test_a_card_that_computes_is_used(monkeypatch):
    real = torch.ones
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda *size, device: real(*size))
    assert pick_device("auto").type == pick_device("cuda").type == "cuda"


def test_with_no_card_auto_says_nothing(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert pick_device("auto").type == "cpu" and not caplog.text
    with pytest.raises(EupasError, match="finds no CUDA device"):
        pick_device("cuda")
