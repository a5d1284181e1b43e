"""Does `airflow dags test` for each JSON line of its input, so that Airflow is imported once for many runs."""

import json
import os
import sys
import time
from datetime import datetime, timedelta

answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

from openceres.orchestration.dags import build_dags  # noqa: E402

# `dags test` sleeps a second for each task that a failure has to pass through.
sleep = time.sleep
time.sleep = lambda seconds: sleep(min(seconds, 0.05))

for line in sys.stdin:
    dag_id, day, parameters = json.loads(line)
    dag = build_dags()[dag_id]
    for task in dag.tasks:
        task.retry_delay, task.retry_exponential_backoff = timedelta(0), 0
    run = dag.test(logical_date=day and datetime.fromisoformat(f"{day}T03:00Z"), run_conf=parameters)
    tasks = {task.task_id: [task.state, task.try_number] for task in run.get_task_instances()}
    print(json.dumps([run.state, run.run_id, tasks]), file=answers, flush=True)
