import sqlite3

SCHEMA = """
create table notes (id integer primary key, owner text not null, title text not null, body text not null);
create table links (token text primary key, note integer not null, expires integer not null);
"""


class NotFound(Exception):
    pass


def connect(path=":memory:"):
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    db.executescript(SCHEMA)
    return db


def add_note(db, user, title, body):
    with db:
        return db.execute("insert into notes (owner, title, body) values (?, ?, ?)", (user, title, body)).lastrowid


def get_note(db, user, note):
    row = db.execute("select * from notes where id = ? and owner = ?", (note, user)).fetchone()
    if row is None:
        raise NotFound(note)
    return dict(row)


def delete_note(db, user, note):
    get_note(db, user, note)
    with db:
        db.execute("delete from links where note = ?", (note,))
        db.execute("delete from notes where id = ?", (note,))
