executor: slurm
jobs: 200
# Each retry asks for more memory and time.
retries: 2
latency-wait: 60
# Name your site's account and partition here, if its defaults do not serve.
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
