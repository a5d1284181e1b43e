"""Lets Airflow read the package's own DAG file, so that nobody has to copy it."""

from typing import Any

from airflow.dag_processing.bundles.local import LocalDagBundle

from openceres._resources import shipped_folder


class SitesBundle(LocalDagBundle):
    """A DAG bundle with one DAG for each site file in `$OPENCERES_HOME`."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(path=str(shipped_folder("dags")), **kwargs)
