"""Runs a command, signals it once the file `waiting` exists, and prints how it ended.

interrupt.py SIGNAL COMMAND...

SIGNAL is a name such as SIGTERM, or `keys` to run the command on a terminal and press Ctrl-C.
"""

import contextlib
import os
import pty
import signal
import sys
import time
from pathlib import Path


def main() -> None:
    how, *command = sys.argv[1:]
    child, terminal = pty.fork() if how == "keys" else (os.fork(), -1)
    if child == 0:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.execvp(command[0], command)
    deadline = time.monotonic() + 60
    while not Path("waiting").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    Path("waiting").unlink()
    if how == "keys":
        os.write(terminal, b"\x03")
        with contextlib.suppress(OSError):
            while shown := os.read(terminal, 4096):
                os.write(1, shown.replace(b"\r\n", b"\n").replace(b"\r\x1b[K", b"\n<erase>"))
    else:
        os.kill(child, signal.Signals[how])
    print("ended with", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


if __name__ == "__main__":
    main()
