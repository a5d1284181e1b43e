"""A DAG of your own that refreshes the site `shop`, and then writes its prices to a file."""

from datetime import datetime

from airflow.sdk import DAG, task

import openceres
from openceres.airflow import SiteTaskGroup

with DAG("price_list", schedule="0 6 * * 1", start_date=datetime(2025, 1, 1), params={"out": "/tmp/prices.csv"}):

    @task
    def write_prices(out: str) -> None:
        prices = openceres.query(
            "SELECT subject, number FROM current_triples WHERE site = 'shop' AND predicate = 'Price' ORDER BY subject"
        )
        prices.to_pandas().to_csv(out, index=False)

    # If a gate holds the run back, nothing is published and `write_prices` does not run.
    SiteTaskGroup("shop") >> write_prices("{{ params.out }}")
