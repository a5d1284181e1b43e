"""The names that users' scripts, site files, queries and DAGs depend on, one a line.

Run it in the environment of a home's Airflow, as `python -m tests.support.interface`.
"""

import inspect
from typing import get_args

from pydantic import BaseModel
from typer.main import get_command

import openceres
from openceres.cli.main import app
from openceres.orchestration.dags import build_dags
from openceres.site.settings import Site


def command_lines(app):
    def walk(command, path):
        yield f"command {path}"
        arguments = [given for given in command.params if given.param_type_name == "argument"]
        yield from (f"command {path} argument {number}" for number in range(1, len(arguments) + 1))
        for option in (given for given in command.params if given not in arguments):
            yield from (f"command {path} {flag}" for flag in (*option.opts, *option.secondary_opts))
        for name, below in getattr(command, "commands", {}).items():
            yield from walk(below, f"{path} {name}")

    return walk(get_command(app), "openceres")


def key_lines(model, path=""):
    for name, field in model.model_fields.items():
        yield f"key {path}{name}"
        yield from (f"key {path}{name}: {value}" for value in get_args(field.annotation) if isinstance(value, str))
        for section in _sections(field.annotation):
            yield from key_lines(section, f"{path}{name}.")


def python_lines(module):
    for name in module.__all__:
        yield f"python {name}"
        named = getattr(module, name)
        if not (isinstance(named, type) and issubclass(named, Exception)):
            for number, (argument, how) in enumerate(inspect.signature(named).parameters.items(), 1):
                yield f"python {name} {argument}" + ("" if how.kind is how.KEYWORD_ONLY else f" at {number}")


def column_lines(query):
    for name in ("triples", "current_triples", "triples_as_of('2020-01-01')", "absences", "sites"):
        for number, column in enumerate(query(f"DESCRIBE FROM {name}").to_pylist(), 1):
            yield f"column {name.partition('(')[0]} {column['column_name']} {column['column_type']} at {number}"


def dag_lines(dags):
    for dag_id, dag in dags.items():
        yield from (f"dag {dag_id} parameter {name}" for name in dag.params)
        for task in dag.tasks:
            yield f"dag {dag_id} task {task.task_id}"
            yield from (f"dag {dag_id} asset {asset.uri}" for asset in task.outlets)


def _sections(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for inner in get_args(annotation) for section in _sections(inner)]


if __name__ == "__main__":
    print(*command_lines(app), *key_lines(Site), *python_lines(openceres), sep="\n")
    print(*column_lines(openceres.query), *dag_lines(build_dags()), sep="\n")
