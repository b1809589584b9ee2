"""Wine 8 lacks CopyFile2, and aborts when it is called. Without it, `shutil` copies a file by itself."""

import _winapi

del _winapi.CopyFile2
