"""What the commands print."""

import builtins

from lmcourse.terminal import say


def test_a_command_run_inside_a_notebook_prints_to_the_stream(monkeypatch, capsys):
    shell = type("ZMQInteractiveShell", (), {})  # Rich knows a notebook by this name.
    monkeypatch.setattr(builtins, "get_ipython", shell, raising=False)
    say("step 30")
    assert capsys.readouterr().out == "step 30\n"
