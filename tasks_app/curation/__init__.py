"""What curators do, apart from the pages on which they do it. Start at `changes`.

changes, weakening   how drafts and versions differ, and which tasks have become weaker
history              what each save replaced
typos                the rewordings that do not count
corrections          accepting an answer as a gold
membership, opening  which tasks a suite holds, and making it public
browsing, trials     running a curator's SQL on a database, or as an answer
checking             whether a published task's gold passes, and lazy answers fail
summaries            a version's figures
group                their permissions
"""
