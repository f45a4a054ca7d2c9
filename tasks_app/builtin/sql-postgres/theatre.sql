CREATE TYPE tier AS ENUM ('guest', 'friend', 'fellow', 'benefactor');
CREATE SCHEMA box_office;

CREATE TABLE shows (
    id integer PRIMARY KEY,
    title text NOT NULL UNIQUE,
    genre text NOT NULL,
    running_time interval NOT NULL,
    tags text[] NOT NULL,
    details jsonb NOT NULL -- such as {"age": 12, "captions": true, "director": {"name": "Ines Varga"}}
);

CREATE TABLE performances (
    id integer PRIMARY KEY,
    show_id integer NOT NULL REFERENCES shows,
    starts_at timestamp NOT NULL UNIQUE,
    seats integer NOT NULL CHECK (seats > 0),
    cancelled boolean NOT NULL
);

CREATE TABLE patrons (
    id integer PRIMARY KEY,
    name text NOT NULL UNIQUE,
    tier tier NOT NULL,
    card uuid UNIQUE,
    joined_on date NOT NULL
);

CREATE TABLE box_office.tickets (
    id integer PRIMARY KEY,
    performance_id integer NOT NULL REFERENCES performances,
    patron_id integer NOT NULL REFERENCES patrons,
    price numeric(6, 2) NOT NULL,
    refunded boolean NOT NULL
);

COPY shows FROM stdin;
1	The Salt Road	drama	02:15:00	{"new writing",history}	{"age": 12, "captions": true, "director": {"name": "Ines Varga"}}
2	Paper Moons	family	01:10:00	{puppets,music}	{"age": 4, "captions": true, "director": {"name": "Tom Okafor"}}
3	Night Ferry	comedy	01:50:00	{"new writing"}	{"age": 14, "captions": false, "director": {"name": "Ines Varga"}}
4	A Winter's Ledger	drama	02:45:00	{history,revival}	{"age": 16, "director": {"name": "Ruth Amsel"}}
5	Brass and Bramble	musical	02:30:00	{music,dance,revival}	{"age": 8, "captions": true, "director": {"name": "Tom Okafor"}}
6	the night porter	comedy	01:35:00	{}	{"age": 16, "captions": false, "director": {"name": "Lev Marin"}}
7	Small Hours	drama	02:00:00	{"new writing",music}	{"age": 14, "captions": true, "director": {"name": "Ruth Amsel"}}
8	Midnight Allotment	family	00:55:00	{puppets}	{"age": 3, "captions": false, "director": {"name": "Lev Marin"}}
9	Tin Soldiers' Ball	musical	02:20:00	{dance,music}	{"age": 6, "captions": true, "director": {"name": "Ines Varga"}}
\.

COPY performances FROM stdin;
1	8	2024-09-19 14:30:00	12	f
2	1	2024-09-21 19:30:00	40	t
3	1	2024-09-22 19:00:00	12	f
4	8	2024-09-23 19:30:00	12	f
5	1	2024-09-24 14:00:00	40	f
6	5	2024-09-26 19:30:00	40	f
7	3	2024-09-27 19:00:00	12	f
8	6	2024-09-30 20:30:00	40	f
9	1	2024-10-12 14:30:00	20	f
10	2	2024-10-13 20:30:00	12	f
11	1	2024-10-15 19:30:00	30	f
12	7	2024-10-23 20:00:00	12	f
13	5	2024-10-31 14:00:00	30	f
14	8	2024-11-07 20:30:00	40	f
15	4	2024-11-08 14:30:00	30	f
16	1	2024-11-09 20:00:00	20	f
17	2	2024-11-18 19:30:00	40	f
18	5	2024-11-22 14:00:00	40	f
19	3	2024-11-24 19:30:00	30	f
20	4	2024-11-26 20:00:00	20	t
21	2	2024-11-28 19:00:00	12	f
22	7	2024-12-02 19:30:00	30	t
23	5	2024-12-04 19:30:00	20	f
24	6	2024-12-06 14:30:00	40	f
25	5	2024-12-07 14:30:00	40	t
26	1	2024-12-25 19:30:00	20	t
27	7	2024-12-29 14:00:00	12	f
28	6	2025-01-06 14:30:00	12	t
29	3	2025-01-09 20:00:00	30	f
30	7	2025-01-11 19:30:00	12	t
\.

COPY patrons FROM stdin;
1	Ada Brandt	fellow	\N	2024-03-23
2	Bilal Noor	fellow	bfeaa155-1a28-47b3-a4e4-e25a15fc899e	2022-11-04
3	Cora Finch	friend	05e999f3-842e-4fc2-a954-0a6eb12aa1f6	2021-04-20
4	Dev Malhotra	benefactor	06ec41ad-ea05-4543-8b0d-590bb0a844e5	2022-05-05
5	Edith Lowe	guest	e883a1d4-5de0-4997-84b5-a81842d87208	2020-11-15
6	Femi Adeyemi	friend	\N	2022-09-12
7	Greta Holm	guest	da45e18a-c221-4b02-bc24-1d0bc9d488b1	2021-03-10
8	Hugo Serra	guest	\N	2021-07-17
9	Iris Kwan	guest	fd56a926-076b-4e36-bb23-13f55b06258e	2019-04-25
10	Jonas Weil	friend	f4de2c08-9aea-4429-b149-1e243192b704	2022-11-11
11	Keira Doyle	fellow	\N	2022-12-02
12	Luis Prado	friend	325b55dd-7857-4976-ba12-917c1a26f889	2022-10-15
\.

COPY box_office.tickets FROM stdin;
1	7	8	31.00	f
2	20	1	22.50	f
3	12	11	9.50	f
4	4	7	44.25	f
5	16	3	22.50	f
6	11	2	44.25	f
7	13	2	44.25	t
8	5	1	14.00	f
9	15	11	14.00	f
10	20	8	44.25	f
11	5	9	31.00	t
12	1	11	9.50	f
13	5	7	14.00	f
14	7	1	18.75	f
15	17	4	31.00	f
16	18	7	14.00	t
17	24	6	22.50	f
18	27	9	22.50	f
19	17	3	31.00	t
20	17	1	22.50	f
21	20	1	14.00	t
22	16	10	44.25	t
23	2	6	44.25	f
24	18	8	9.50	f
25	2	4	14.00	f
26	25	2	31.00	f
27	1	2	22.50	f
28	17	10	31.00	f
29	9	8	31.00	f
30	16	9	14.00	f
31	9	9	14.00	f
32	5	7	9.50	f
33	11	2	44.25	f
34	3	4	44.25	f
35	4	3	44.25	f
36	12	3	18.75	f
37	15	4	44.25	f
38	13	8	14.00	f
39	27	4	14.00	f
40	17	7	18.75	f
41	12	6	9.50	f
42	1	6	31.00	f
43	23	1	22.50	f
44	20	5	31.00	f
45	4	4	9.50	t
46	9	1	14.00	f
47	5	7	44.25	f
48	9	7	14.00	f
49	17	10	22.50	f
50	3	5	9.50	f
51	6	7	9.50	f
52	1	11	9.50	f
53	3	10	14.00	t
54	28	2	22.50	t
55	18	7	18.75	f
56	2	9	44.25	f
57	4	3	18.75	t
58	7	5	44.25	f
59	25	4	18.75	f
60	22	3	18.75	f
\.
