"""`reset`, one row at a time."""

import numpy as np

import driftlab


def run(new_learner, detector, stream, delay=0):
    """The predictions, and the number of rows that had been predicted at each alarm."""
    main, background, warned = new_learner(), new_learner(), False
    detector, predictions, alarms = driftlab.Detector(detector), [], []
    for now in range(len(stream)):
        predictions.append(main.predict(stream.features[now : now + 1])[0])
        if now < delay:
            continue
        row, label = stream.features[now - delay], stream.labels[now - delay]
        watches_rows = detector._kind.watches == "rows"
        if watches_rows or predictions[now - delay] >= 0:
            detector.update(row if watches_rows else int(predictions[now - delay] != label), label)
            if detector.warning_detected:
                background = background if warned else new_learner()
                background.run([row], [label])
            if detector.drift_detected:
                main, background = background, new_learner()
                alarms.append(now + 1)
            warned = detector.warning_detected
        main.run([row], [label])
    return np.array(predictions), alarms
