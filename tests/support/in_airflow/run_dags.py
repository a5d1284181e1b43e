"""Does `airflow dags test` for each JSON line of its input, so that Airflow is imported once for many runs."""

import json
import os
import sys
import time
from datetime import datetime, timedelta

answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

from airflow.dag_processing.dagbag import BundleDagBag  # noqa: E402

from openceres.orchestration.dags import build_dags  # noqa: E402
from openceres.site.home import Home  # noqa: E402

# `dags test` sleeps a second for each task that a failure has to pass through.
sleep = time.sleep
time.sleep = lambda seconds: sleep(min(seconds, 0.05))


def users_dags():
    folder = Home.locate().airflow_dir / "dags"
    bag = BundleDagBag(folder, bundle_path=folder, bundle_name="home")
    assert bag.import_errors == {}
    return bag.dags


for line in sys.stdin:
    dag_id, day, parameters = json.loads(line)
    dag = build_dags().get(dag_id) or users_dags()[dag_id]
    for task in dag.tasks:
        task.retry_delay, task.retry_exponential_backoff = timedelta(0), 0
    run = dag.test(logical_date=day and datetime.fromisoformat(f"{day}T03:00Z"), run_conf=parameters)
    tasks = {task.task_id: [task.state, task.try_number] for task in run.get_task_instances()}
    retries = {task.task_id: task.retries for task in dag.tasks}
    print(json.dumps([run.state, run.run_id, tasks, retries]), file=answers, flush=True)
