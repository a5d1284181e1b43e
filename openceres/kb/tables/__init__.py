"""Users' tables: which field fills each column on each site, and the views that follow from that."""
