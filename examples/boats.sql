CREATE TABLE boat (name TEXT, crew INT);
INSERT INTO boat VALUES ('Wren', 4), ('Tern', 9);
