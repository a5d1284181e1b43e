"""Gives Airflow the views where OpenCeres is on the path but not installed. Otherwise it does nothing."""

from openceres.orchestration.plugin import OpenCeresPlugin

__all__ = ["OpenCeresPlugin"]
