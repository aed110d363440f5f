"""Editing a model file, as damage or another program might."""

import json
import zipfile


def edit_description(path, change):
    """Rewrite a model file, after `change` has altered its parsed description in place."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(description := json.loads(members["model.json"]))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(description)}).items():
            archive.writestr(name, content)
