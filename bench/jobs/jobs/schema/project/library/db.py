from pathlib import Path

MIGRATIONS = sorted((Path(__file__).parent.parent / "migrations").glob("*.sql"))


def migrate(db):
    (done,) = db.execute("PRAGMA user_version").fetchone()
    for number, file in enumerate(MIGRATIONS[done:], done + 1):
        db.executescript(f"BEGIN; {file.read_text()}; PRAGMA user_version = {number}; COMMIT;")
