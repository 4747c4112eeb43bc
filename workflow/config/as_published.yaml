# By default these learners mend failures of their originals. The replication runs them unmended,
# so each of its runs gets these parameters, unless the run's own entry or an override says otherwise.
ca: {scaling: recent, max_neighbours: 0}
pasc: {floor: absolute}
naive-bayes: &moa {log_votes: false}
hoeffding-tree: *moa
hat: *moa
awe: *moa
ozabag-adwin: *moa
leveraging-bag: *moa
arf: *moa
srp: *moa
