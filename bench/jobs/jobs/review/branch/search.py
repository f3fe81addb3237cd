"""Finding a user's notes."""
PAGE_SIZE = 20
ORDERS = {"newest": "id desc", "oldest": "id", "title": "title collate nocase"}


def search_notes(db, user, words, order="newest"):
    if order not in ORDERS:
        raise ValueError(f"Choose an order among {', '.join(ORDERS)}.")
    query = f"select id, title from notes where owner = ? and body like '%{words}%' order by {ORDERS[order]}"
    return [dict(row) for row in db.execute(query, (user,))]


def page_of(results, page):
    if page < 1:
        raise ValueError("Pages are numbered from 1.")
    start = page * PAGE_SIZE
    return {"items": results[start : start + PAGE_SIZE], "pages": -(-len(results) // PAGE_SIZE)}
