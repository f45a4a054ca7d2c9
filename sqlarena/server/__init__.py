"""What turns the Django project into a running server. Start at `sqlarena/asgi.py`.

- Before Django: `gateway` receives whole `bodies`, within what `admission` allows a caller.
- In Django: `middleware`, `views`, `logs`, and `postgres` for a database that stops answering.
- Beside it: `workers` supervises Celery, `housekeeping` runs the periodic work, and `memory` sets
  how both kinds of process free memory.
"""
