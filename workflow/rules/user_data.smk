# The kept rows are written in the training file's format, so there is a rule for each in use.
# review.csv is no output: Snakemake would delete it, and any labels filled in, before a rerun.
for kept_name in sorted({clean_name(user["train"]) for user in USERS.values()}):

    rule:
        name:
            f"deliver_{table_format(kept_name)}"
        input:
            user_sources,
        output:
            clean=f"results/user_data/{{name}}/{kept_name}",
            rows=f"results/user_data/{{name}}/{ROWS}",
            certificate=f"results/user_data/{{name}}/{CERTIFICATE}",
            model="results/user_data/{name}/model.npz",
            page=report(
                f"results/user_data/{{name}}/{REPORT}",
                caption="../report/user_data.rst",
                category="Your data",
                labels={"name": "{name}", "kind": "audit"},
            ),
        log:
            "logs/{name}/deliver.log",
        wildcard_constraints:
            name="|".join(n for n in USERS if clean_name(USERS[n]["train"]) == kept_name),
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=user_memory,
            runtime=growing(60),
        params:
            entry=lambda w: USERS[w.name],
            code=code("deliver.py"),
        script:
            "../scripts/deliver.py"
