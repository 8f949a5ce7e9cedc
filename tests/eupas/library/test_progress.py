"""Bars, silence and Ctrl-C. The bar in a notebook is tested with the example notebook."""

import os
import signal
import sys

import pytest

import eupas
from eupas.library.imports import importing
from eupas.library.progress import showing


@pytest.fixture
def terminal(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("eupas.library.model._QUICK_SECONDS", 0)
    return capsys


def test_a_terminal_gets_a_bar_unless_it_is_silenced(terminal, checkpoint_dir):
    model = eupas.load(checkpoint_dir)
    model.land_use(3)
    out, err = terminal.readouterr()
    assert not out and "synthetic: clusters" in err
    model.progress = False
    model.land_use(4)
    eupas.train(eupas.generate(12), epochs=1, defence=0, progress=False).land_use(2)
    assert terminal.readouterr() == ("", "")


def test_bars_share_the_terminal_and_leave_its_streams_alone(terminal):
    streams = sys.stdout, sys.stderr
    with pytest.raises(KeyboardInterrupt), showing(True, "[/a] :smile:"), showing(True, "second"):
        assert (sys.stdout, sys.stderr) == streams
        raise KeyboardInterrupt
    err = terminal.readouterr().err
    assert "[/a] :smile:" in err and "second" in err
    assert err.count("\x1b[?25l") == err.count("\x1b[?25h") == 1  # The cursor is back.


def test_a_log_gets_no_bar(capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    with showing(True, "Training") as advance:
        advance(0.5)
    assert capsys.readouterr() == ("", "")


def press_ctrl_c(at):
    def hear(fraction):
        if fraction >= at:
            os.kill(os.getpid(), signal.SIGINT)

    return hear


def test_work_that_ctrl_c_stopped_can_be_done_again(model):
    city, heard, options = eupas.generate(12), [], {"epochs": 3, "defence": 0}
    whole = eupas.train(city, progress=heard.append, **options)
    assert heard == sorted(heard) and heard[-1] == 1
    for at in (0.1, 0.8):
        with pytest.raises(KeyboardInterrupt):
            eupas.train(city, progress=press_ctrl_c(at), **options)
    assert eupas.train(city, **options).model() == whole.model()
    request = eupas.FgsmRequest(tasks=["crime"])
    stopped = eupas.Model(model.checkpoint, device="cpu", progress=press_ctrl_c(0.3))
    with pytest.raises(KeyboardInterrupt):
        stopped.robustness(request)
    stopped.progress = False
    assert stopped.robustness(request) == model.robustness(request)


def test_ctrl_c_waits_for_an_import_to_end():
    ended, handler = [], signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt), importing():
        with importing():
            signal.raise_signal(signal.SIGINT)
        ended.append(True)
    assert ended and signal.getsignal(signal.SIGINT) is handler
