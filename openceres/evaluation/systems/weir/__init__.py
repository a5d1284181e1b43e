"""Internal. WEIR (Bronzi, Crescenzi, Merialdo and Papotti, VLDB 2013): rules learned from what sites have in common."""
