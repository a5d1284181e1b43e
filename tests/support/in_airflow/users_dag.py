"""A user's DAG with a branch before a site's group, its own defaults, and a site that has no file."""

import os
from pathlib import Path

from airflow.sdk import DAG, task

from openceres.airflow import SiteTaskGroup


def note_failure(context):
    Path(os.environ["OPENCERES_HOME"], "failed-task").write_text(context["ti"].task_id)


with DAG("users_dag", default_args={"retries": 7, "on_failure_callback": note_failure}):

    @task.branch
    def choose():
        return "no_file.crawl"

    choose() >> [SiteTaskGroup("shop", group_id="not_chosen"), SiteTaskGroup("no.file")]
