SELECT 'version_mismatches', version_mismatches, false, NULL FROM verification
UNION ALL
SELECT 'kb_mismatches', kb_mismatches, false, NULL FROM verification;
