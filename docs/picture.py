"""Draw status.svg from what `guardian status` prints to a terminal in the demo workspace. Run `make docs`."""

import io
import os
import pty
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

GUARDIAN = [sys.executable, "-m", "memory_guardian", "--today", "2026-03-20"]

with tempfile.TemporaryDirectory() as folder:
    subprocess.run([*GUARDIAN, "init", "--demo", folder], check=True, capture_output=True)
    reader, terminal = pty.openpty()
    subprocess.run(
        [*GUARDIAN, "-C", folder, "status"], check=True, stdout=terminal, env=os.environ | {"TERM": "xterm"}
    )
    printed = os.read(reader, 65_536).decode().replace("\r", "")

console = Console(record=True, width=88, file=io.StringIO())
console.print(Text.from_ansi(printed.rstrip()))
picture = re.sub(r"(?s)@font-face \{.*?\}", "", console.export_svg(title="guardian status"))  # no remote font
Path(__file__).with_name("status.svg").write_text(picture, encoding="utf-8")
