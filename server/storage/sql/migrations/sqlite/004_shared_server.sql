-- The results of Carom 0.1.0 that are still to be moved into a lease's folder: see storage/result_migration.hpp.
CREATE INDEX jobs_without_lease ON jobs (number) WHERE status = 'succeeded' AND result_lease = '';
