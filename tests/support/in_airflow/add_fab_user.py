"""Adds a user, whose password is their name, with only the rights given as ACTION:RESOURCE."""

import sys

from airflow.providers.fab.auth_manager.cli_commands.utils import get_application_builder

name, *rights = sys.argv[1:]
with get_application_builder() as builder:
    security = builder.sm
    role = security.add_role(f"{name}'s")
    for right in rights:
        security.add_permission_to_role(role, security.create_permission(*right.split(":", 1)))
    assert security.add_user(name, name, name, f"{name}@company.example", role, name)
