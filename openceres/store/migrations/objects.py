"""Migrating one object at a time. Each changes in a single write, and one that is migrated already is left alone."""

import json
import secrets
import shutil
from pathlib import Path, PurePosixPath
from typing import get_args

import duckdb

from openceres.store.base import STORE_FORMAT, DamagedFileError, MissingObjectError, Store, is_full_disk
from openceres.store.database import LITTLE_MEMORY, connect, limit_memory, view_parquet, write_parquet
from openceres.store.keys import models_folder, versions_folder
from openceres.store.migrations import format_2, format_3
from openceres.store.migrations.step import DraftVersion, Json
from openceres.store.versions import Version, VersionTable, checksum, model_file_name

_STEPS = (format_2.STEP, format_3.STEP)
_COLUMNS = "SELECT table_name, column_name FROM duckdb_columns() WHERE database_name = 'kb' ORDER BY ALL"


def migrate_version(store: Store, key: str, scratch: Path) -> None:
    """The files go to a new folder, so the old version is whole until its manifest is replaced."""
    remedy = f"Restore it from a backup, or delete {key} to give up that version."
    reading = key
    try:
        manifest = json.loads(store.read(key))
        # A store of format 2 has versions of format 1 too.
        found = manifest.get("format") or (2 if manifest.get("checksums") else 1)
        if not (steps := [step for step in _STEPS if step.to_format > found]):
            return
        old_folder, model = manifest["folder"], None
        if manifest["model"]:
            reading = _model_key(manifest)
            model = _migrated_model(store.read(reading))
        with connect(scratch / "work.duckdb") as db:
            limit_memory(db, LITTLE_MEMORY)
            draft = DraftVersion(db, manifest)
            for table in get_args(VersionTable):
                reading = f"{old_folder}/{table}.parquet"
                _copy_whole(store, reading, manifest.get("checksums", {}).get(table), scratch / table)
                view_parquet(db, table, scratch / table)
                db.execute(f"SELECT max(hash(COLUMNS(*))) FROM {table}").fetchall()
            reading = key
            for step in steps:
                step.version(draft)
            files = {table: scratch / table for table in get_args(VersionTable)}
            for table, query in draft.queries.items():
                files[table] = scratch / f"new-{table}"
                write_parquet(db, query, files[table])
        manifest |= {
            "format": STORE_FORMAT,
            "folder": f"{versions_folder(manifest['site'])}/{manifest['number']:08}-{secrets.token_hex(4)}",
            "checksums": {table: checksum(file) for table, file in files.items()},
            "model_file": model and model_file_name(model.encode()),
        }
        version = Version.model_validate(manifest)
    except (MissingObjectError, ValueError, LookupError, TypeError, AttributeError, duckdb.Error) as error:
        if is_full_disk(error) or isinstance(error, duckdb.OutOfMemoryException):
            raise
        raise DamagedFileError(store, reading, remedy) from error
    if model:
        store.write(version.model_key, model.encode())
    for table, file in files.items():
        store.move_in(version.file_key(table), file)
    store.write(key, version.model_dump_json(indent=1).encode())
    store.delete_folder(old_folder)


def migrate_stage_file(store: Store, key: str, scratch: Path) -> None:
    stage = PurePosixPath(key).stem
    if not (scripts := [step.stages[stage] for step in _STEPS if stage in step.stages]):
        return
    file = Path(shutil.copyfile(store.local_copy(key), scratch / f"{stage}.duckdb"))
    try:
        with connect(file) as db:
            before = db.execute(_COLUMNS).fetchall()
            for script in scripts:
                db.execute(script)
            if db.execute(_COLUMNS).fetchall() == before:
                return
            for (stored,) in db.execute("SELECT stored FROM model").fetchall() if stage == "train" else ():
                db.execute("UPDATE model SET stored = ?", [_migrated_model(stored)])
            db.execute("CHECKPOINT")
    except duckdb.Error as error:
        if is_full_disk(error):
            raise
        raise DamagedFileError(store, key, "No published fact depends on it.") from error
    store.move_in(key, file)


def _model_key(manifest: Json) -> str:
    """In format 1, each version had its own copy."""
    shared = manifest.get("model_file")
    return f"{models_folder(manifest['site'])}/{shared}" if shared else f"{manifest['folder']}/model.json"


def _migrated_model(stored: str | bytes) -> str:
    model = json.loads(stored)
    for step in _STEPS:
        step.model(model)
    return json.dumps(model)


def _copy_whole(store: Store, key: str, expected: str | None, to: Path) -> None:
    if not (file := store.checked_copy(key, lambda path: expected in (None, checksum(path)))):
        raise MissingObjectError(key)
    shutil.copyfile(file, to)
