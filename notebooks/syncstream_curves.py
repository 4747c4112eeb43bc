# %% [markdown]
# # SyncStream, Figs. 9 to 12: performance along a stream
#
# **The paper shows**, for Spam (Fig. 9), Electricity (10), Covtype (11) and Sensor (12), each
# method's performance against the number of rows processed. It says that SyncStream's error is
# small and stable, that IBLStreams fluctuates, and that the adaptive tree is mostly the worst.
#
# All methods are scored on the same rows, from 501 on. The upper panels have the paper's methods.
# The lower ones have our additions, with SyncStream (PCA) again for comparison.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_fig10"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd

from driftlab.reporting.cases import CaseResults
from driftlab.reporting.escaping import for_figure, for_markdown
from driftlab.reporting.results import papers_methods, say
from driftlab.reporting.style import letter, line_style, mark_not_run, new_figure

results = CaseResults(folder, target, settings, overrides)
((stream, title),) = results.streams.items()
papers = papers_methods(results.methods)
groups = {
    "The paper's methods": [method for method in results.methods if method in papers],
    "Added here": [m for m in results.methods if m not in papers or m == "syncstream-pca"],
}
curves = {m: results.curve(stream, m) for m in results.methods if results.was_run(stream)}

# %%
TICKS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)

figure = new_figure(5 if curves else 1.5)
figure.suptitle(for_figure(title))
if curves:
    window = next(iter(curves.values())).scored.median()
    panels = figure.subplots(2, 2, sharex=True, sharey="col")
    for (so_far, recent), (group, methods) in zip(panels, groups.items(), strict=True):
        for method in methods:
            curve, style = curves[method], line_style(method)
            cumulative = (curve.accuracy * curve.scored).cumsum() / curve.scored.cumsum()
            so_far.plot(curve.index / 1000, cumulative.clip(0.005, 0.995), **style)
            label = for_figure(results.label(method))
            recent.plot(curve.index / 1000, curve.accuracy, linewidth=0.9, label=label, **style)
        # The logit scale keeps the best methods apart without hiding the worst.
        so_far.set(title=group, ylabel="Accuracy so far (logit scale)", yscale="logit")
        recent.set(title=group, ylabel=f"Accuracy per {window:,.0f} rows")
        if methods:
            recent.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    low, high = panels[0, 0].get_ylim()
    ticks = [tick for tick in TICKS if low <= tick <= high]
    panels[0, 0].set_yticks(ticks, map(str, ticks))
    for panel in panels.flat:
        panel.minorticks_off()
        panel.grid()
    for panel in panels[1]:
        panel.set_xlabel("Rows (thousands)")
    letter(panels.flat)
else:
    mark_not_run(figure.subplots())
results.save_figure(figure)

# %% [markdown]
# ## What we found

# %%
heading = f"**{for_markdown(title)}.**"
if not curves:
    say(f"{heading} Not run: its file could not be had.")
else:
    windows = pd.DataFrame({method: curve.accuracy for method, curve in curves.items()})
    overall = pd.Series({method: results.totals(stream, method).accuracy for method in curves})
    say(
        f"{heading} From the most accurate down, with the standard deviation over the "
        f"{len(windows)} windows and the worst of them:",
        "\n".join(
            f"- {for_markdown(results.label(method))}: {accuracy:.4f}; deviation "
            f"{windows[method].std():.3f}, worst {windows[method].min():.3f}"
            for method, accuracy in overall.sort_values(ascending=False, kind="stable").items()
        ),
    )
    if theirs := groups["The paper's methods"]:
        best, worst, steadiest = (
            for_markdown(results.label(method))
            for method in (
                overall[theirs].idxmax(),
                overall[theirs].idxmin(),
                windows[theirs].std().idxmin(),
            )
        )
        say(
            f"Of the paper's methods the most accurate is {best}, the least accurate is {worst}, "
            f"and the steadiest is {steadiest}."
        )
