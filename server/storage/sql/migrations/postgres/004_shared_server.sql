-- The tables of ../sqlite/, which explains them.

CREATE INDEX jobs_without_lease ON jobs (number) WHERE status = 'succeeded' AND result_lease = '';
