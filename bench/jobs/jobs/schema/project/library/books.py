def add_book(db, title, authors):
    return db.execute("INSERT INTO books (title, authors) VALUES (?, ?)", (title, ";".join(authors))).lastrowid


def authors_of(db, book):
    (names,) = db.execute("SELECT authors FROM books WHERE id = ?", (book,)).fetchone()
    return [name.strip() for name in names.split(";") if name.strip()]


def titles_by(db, author):
    rows = db.execute("SELECT title FROM books WHERE authors LIKE ? ORDER BY title", (f"%{author}%",))
    return [title for (title,) in rows]
