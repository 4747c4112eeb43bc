#!/usr/bin/env bash
# Gives the environment the very driftlab that Snakemake uses, from a checkout or from a wheel.
set -euo pipefail
link=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/driftlab
ln -s "$DRIFTLAB_PACKAGE" "$link"
cat >"$CONDA_PREFIX/bin/driftlab" <<SCRIPT
#!/usr/bin/env bash
if [[ -n \${DRIFTLAB_PACKAGE:-} && ! \$DRIFTLAB_PACKAGE -ef $(printf %q "$link") ]]; then
    echo "driftlab: error: this environment is another copy's; give each its own --conda-prefix" >&2
    exit 1
fi
exec $(printf %q "$CONDA_PREFIX/bin/python") -P -m driftlab "\$@"
SCRIPT
chmod +x "$CONDA_PREFIX/bin/driftlab"
