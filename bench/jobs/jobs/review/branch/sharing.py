"""Links by which anyone can read one note for a while."""
import secrets
import time

from .store import NotFound, get_note

DAY = 24 * 60 * 60


def create_link(db, user, note, days=7):
    if not 1 <= days <= 90:
        raise ValueError("A link lasts from 1 to 90 days.")
    get_note(db, user, note)
    token = secrets.token_urlsafe(24)
    expires = int(time.time() * 1000) + days * DAY
    with db:
        db.execute("insert into links values (?, ?, ?)", (token, note, expires))
    return token


def open_link(db, token):
    row = db.execute(
        "select title, body, expires from links join notes on notes.id = links.note where token = ?", (token,)
    ).fetchone()
    if row is None or row["expires"] < time.time():
        raise NotFound(token)
    return {"title": row["title"], "body": row["body"]}


def list_links(db, user, note):
    get_note(db, user, note)
    return [dict(row) for row in db.execute("select token, expires from links where note = ?", (note,))]


def revoke_link(db, user, note):
    """Ends every link to the note."""
    with db:
        return db.execute("delete from links where note = ?", (note,)).rowcount
