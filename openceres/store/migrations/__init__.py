"""All that OpenCeres knows of earlier formats. Other code reads the present one alone."""
