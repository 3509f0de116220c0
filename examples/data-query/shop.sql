-- An invented tea shop. Make the database with: sqlite3 shop.db < shop.sql
BEGIN;
CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    city TEXT -- NULL if unknown
);
CREATE TABLE products (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    price_cents INTEGER NOT NULL -- euro cents for one
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers,
    product_id INTEGER NOT NULL REFERENCES products,
    quantity INTEGER NOT NULL,
    ordered_on TEXT NOT NULL, -- YYYY-MM-DD
    status TEXT NOT NULL CHECK (status IN ('paid', 'refunded')) -- only paid orders are revenue
);

INSERT INTO customers VALUES
    (1, 'Ada Berg', 'Oslo'), (2, '李明', 'Shanghai'), (3, 'Sam O''Neill', 'Dublin'), (4, '王芳', 'Shanghai'),
    (5, 'Noor Haddad', NULL);
INSERT INTO products VALUES (1, 'Longjing', 1450), (2, 'Assam', 790), (3, 'Teapot', 3900), (4, 'Strainer', 450);
INSERT INTO orders VALUES
    (1, 1, 2, 2, '2025-01-09', 'paid'),
    (2, 2, 1, 1, '2025-01-21', 'paid'),
    (3, 3, 3, 1, '2025-01-30', 'paid'),
    (4, 2, 1, 3, '2025-02-03', 'paid'),
    (5, 1, 3, 3, '2025-02-11', 'refunded'),
    (6, 4, 3, 1, '2025-02-14', 'paid'),
    (7, 3, 2, 4, '2025-02-20', 'paid'),
    (8, 1, 4, 1, '2025-02-27', 'paid'),
    (9, 5, 1, 2, '2025-03-05', 'paid'),
    (10, 4, 2, 1, '2025-03-18', 'paid');
COMMIT;
