"""Airflow loads the plugin classes that it finds in this file."""

from openceres.orchestration.plugin import OpenCeresPlugin

__all__ = ["OpenCeresPlugin"]
