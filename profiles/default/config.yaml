# So that `snakemake publish` needs no option. A smaller machine uses the cores that it has.
cores: 8
# Code changes are tracked by a hash in each rule's params, so a script's date is left out.
rerun-triggers: [mtime, params, input, software-env]
# An input whose date changed is compared by checksum, whatever its size.
max-checksum-file-size: 100GB
rerun-incomplete: true
scheduler: greedy
max-jobs-per-timespan: 1000/1s
