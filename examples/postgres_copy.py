"""Keeps the table `facts` in PostgreSQL equal to the KB's current triples.

It needs `pip install "psycopg[binary]"`, and an Airflow connection `warehouse` of the type `postgres`.
"""

from datetime import datetime

from airflow.sdk import DAG, Asset, AssetOrTimeSchedule, Connection, CronTriggerTimetable, task

import openceres

COLUMNS = "id, site, page, entity, subject, predicate, relation, object, number, unit, date"
TABLES = """
CREATE TABLE IF NOT EXISTS facts (
    id text PRIMARY KEY, site text, page text, entity text, subject text, predicate text, relation text, object text,
    number double precision, unit text, date date
);
CREATE TEMP TABLE incoming (LIKE facts INCLUDING INDEXES);
"""
# Whole rows are compared, so a missed run is made up for, and a fact whose entity or relation changed is replaced.
EXCHANGE = """
DELETE FROM facts WHERE NOT EXISTS (
    SELECT FROM incoming WHERE incoming.id = facts.id AND ROW(incoming.*) IS NOT DISTINCT FROM ROW(facts.*)
);
INSERT INTO facts SELECT * FROM incoming ON CONFLICT (id) DO NOTHING;
"""

# The daily run picks up what is done outside Airflow and emits no event, such as a rollback or a site's removal.
schedule = AssetOrTimeSchedule(
    timetable=CronTriggerTimetable("0 7 * * *", timezone="UTC"), assets=[Asset("openceres://kb")]
)

with DAG("postgres_copy", schedule=schedule, start_date=datetime(2025, 1, 1), max_active_runs=1):

    @task
    def copy_facts() -> None:
        import psycopg

        facts = openceres.query(f"SELECT {COLUMNS} FROM current_triples")
        # One transaction: readers see the table as it was, or as it becomes.
        with psycopg.connect(Connection.get("warehouse").get_uri()) as database, database.cursor() as cursor:
            cursor.execute(TABLES)
            with cursor.copy("COPY incoming FROM STDIN") as copy:
                for batch in facts.to_batches(10_000):
                    for fact in batch.to_pylist():
                        copy.write_row(list(fact.values()))
            cursor.execute(EXCHANGE)

    copy_facts()
