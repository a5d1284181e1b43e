"""Internal. The method of the OpenCeres paper (Lockard, Shiralkar and Dong, NAACL 2019), and two of its baselines."""
