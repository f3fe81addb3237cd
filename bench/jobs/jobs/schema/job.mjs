export const task =
  'A search for one author also finds others whose names contain theirs. Move authors to a table of their own, with a migration that keeps the existing records and the order of each book’s authors, and drop the old column. The functions in library/books.py keep their arguments.';
export const forTheTeam = 'Have an engineer build it, and a reviewer check the result.';

export function check({ run }) {
  run(
    'python3 -',
    `import sqlite3
from library.db import MIGRATIONS, migrate
from library.books import add_book, authors_of, titles_by
db = sqlite3.connect(":memory:")
db.execute("PRAGMA foreign_keys = ON")
db.executescript(MIGRATIONS[0].read_text() + """; PRAGMA user_version = 1;
INSERT INTO books VALUES (1, 'One', 'Writer 20; Writer 2;'), (2, 'Two', 'Writer 20'), (3, 'Three', '');
INSERT INTO loans VALUES (1, 2, '2025-01-01', NULL);""")
migrate(db)
assert [authors_of(db, book) for book in (1, 3)] == [["Writer 20", "Writer 2"], []]
add_book(db, "Four", ["Writer 2"])
assert titles_by(db, "Writer 2") == ["Four", "One"]
assert db.execute("SELECT book FROM loans").fetchall() == [(2,)]
assert "authors" not in [row[1] for row in db.execute("PRAGMA table_info(books)")]`,
  );
}
