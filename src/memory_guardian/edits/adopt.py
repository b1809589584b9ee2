"""Copy another memory's files into this one. Nothing is overwritten, and the other is left as it is."""

import posixpath
from collections.abc import Mapping

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.vault import save
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import File, file_of, same_bytes
from memory_guardian.text import credentials_file
from memory_guardian.text.paths import is_markdown


def adopt(draft: Draft, files: Mapping[str, File]) -> None:
    """A note whose name is taken gets another, and the index gains the lines that it lacks."""
    layout, renamed = draft.start.layout, dict[str, str]()
    index = next((path for path in files if path.lower() == posixpath.basename(layout.main).lower()), "")
    for name, file in sorted(files.items()):
        path = posixpath.join(layout.folder, name)
        if path == layout.credentials_file:
            known = credentials_file.values_in(draft.note(path).file.data)
            for credential, value in credentials_file.values_in(file.data).items():
                if credential not in known:
                    save(draft, credential, value, "from the project's earlier memory")
        elif (
            name != index
            and not same_bytes(draft.file(path), file)
            and (is_markdown(path) or draft.is_free(path))
        ):
            target = path if draft.is_free(path) else draft.free_path(f"{path[:-3]}-earlier.md")
            renamed[name] = posixpath.relpath(target, layout.folder or ".")
            draft.put(target, file_of(file.data, file.mode), "copied")
    if index:
        _merge_index(draft, Note(index, files[index]), renamed)


def _merge_index(draft: Draft, theirs: Note, renamed: Mapping[str, str]) -> None:
    ours = draft.note(draft.start.layout.main)
    text = theirs.text
    for name, new_name in renamed.items():
        text = text.replace(f"({name})", f"({new_name})")
    lines = text.splitlines()[theirs.frontmatter_lines if ours.text else 0 :]
    if ours.text:
        lines = [
            line for line in lines if line.strip() and line not in ours.lines and not line.startswith("# ")
        ]
    if lines:
        draft.append(ours.path, lines, "indexes merged")
