"""Replace the files in every snapshot. Each snapshot keeps its id, its number and its date."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import replace

from memory_guardian.memory.tree import File
from memory_guardian.store.snapshots import PARTS, REWRITTEN, Store, commit_stream


def rewritten(
    store: Store,
    new_path: Callable[[str], str],
    new_file: Callable[[str, File], File | None],
    new_summary: Callable[[str], str],
) -> list[bytes]:
    """Return the new commit of each snapshot that changes. Nothing is written yet."""
    results: dict[tuple[str, str], File | None] = {}
    stream = []
    for snapshot in store.snapshots():
        old = {(part, path): file for part in PARTS for path, file in store.files(snapshot.id, part).items()}
        new: dict[str, File] = {}
        for (part, path), file in sorted(old.items(), key=lambda pair: new_path(pair[0][1]) != pair[0][1]):
            if (path, file.blob) not in results:
                results[path, file.blob] = new_file(path, file)
                file.forget()
            name = f"{part}/{new_path(path)}"
            while name in new:
                name = "-2".join(posixpath.splitext(name))
            if result := results[path, file.blob]:
                new[name] = replace(result, mode=file.mode)
        summary = new_summary(snapshot.summary)
        blobs = {f"{part}/{path}": file.blob for (part, path), file in old.items()}
        if blobs != {name: file.blob for name, file in new.items()} or summary != snapshot.summary:
            stream.append(commit_stream(replace(snapshot, summary=summary), new, lambda file: file.blob))
    return stream


def replace_snapshots(store: Store, stream: Sequence[bytes]) -> None:
    """Write the new commits, and delete the old objects. Git moves each snapshot's ref in one step."""
    if stream:
        (store.path / REWRITTEN).touch()
        store.git.run("fast-import", "--quiet", "--force", "--done", stdin=b"".join([*stream, b"done\n"]))
    store.remove(())
