"""The tracker's thresholds, in seconds and in units of the face.

A side is that of the face's crop, about 2.1 times the distance between the outer eye corners.
Each says what it trades, and then how it was set: on the known paths, the tuning clips or the
training pictures; with every clip in view; by judgement; or by definition.
"""

from dataclasses import dataclass

LEAST_MIN_FACE = 10  # pixels between the eye corners, below which the detectors see too little


@dataclass(frozen=True)
class TrackerConfig:
    """Every value has a tested default. The benchmarks change them to switch parts off."""

    # Finding and losing faces

    glimpse_presence: float = 0.03
    """Below it a rough crop holds no face. Lower finds more, at more looks. Pictures."""
    found_confidence: float = 0.55
    """A new face needs it. Lower finds more faces, and more false ones. Every clip."""
    likely_score: float = 0.5
    """The finder's score above which a place is tried first, and both ways up. Lower costs time.
    Every clip."""
    clear_confidence: float = 0.85
    """Above it a look is not improved on or confirmed, and may be skipped. Higher is safer and
    slower. Every clip."""
    lost_confidence: float = 0.25
    """A face that stays below it is lost. Lower holds covered faces, and ghosts. By judgement."""
    lost_after: float = 0.075
    """Seconds that a track outlasts poor or dark frames. Two frames, by definition."""
    half_confidence_error: float = 0.036
    """Sides of mean expected error at which confidence is a half. Higher admits blur. By
    judgement."""
    search_interval: float = 0.09
    """Seconds between search steps beside a tracked face. Shorter finds sooner, at a cost. Every
    clip."""
    refusal_time: float = 1.0
    """Seconds that an empty place is not looked at again. Longer saves time. Every clip."""
    smallest_share: float = 0.75
    """Of `min_face`, below which a face is left out. Higher misses narrow-set eyes. Pictures."""
    eye_network_size: float = 50
    """Pixels in a side, from which the eye network gains on the face network. Pictures."""

    # The graph

    graph_weight: float = 1.0
    """Times the model's own weight of shape against texture. Higher gives a more average face. The
    model's was set on training pictures."""
    graph_floor: float = 1e-3
    """The gamma of the graph's own candidate. Higher overrules the detectors more often. Every
    clip."""
    gibbs_sweeps: int = 2
    """More escape more local optima, and make finding slower. Hands and hearts."""

    # Predict and align

    motion_memory: float = 0.3
    """Seconds of movement that the motion model learns from. Longer adapts more slowly. Paths."""
    max_leap: float = 0.3
    """Sides that a prediction may move. Further follows faster heads, and overshoots. Every
    clip."""
    rigid_speed: float = 0.6
    """Sides a second by which a prediction may be wrong. Higher follows shakes, with noise.
    Paths."""
    mode_speed: float = 1.0
    """A shape mode's change in a second, in its spread between faces. Lower is steadier. Paths."""
    huber_limit: float = 5.5
    """Noise deviations beyond which a pixel is an outlier. Lower resists covers, and lags.
    Paths."""
    converged_step: float = 0.002
    """Sides. A larger step is followed by a second: less jitter in a shake, at a cost. Paths."""
    noise_rise_time: float = 1.1
    """Seconds to accept more noise. Shorter takes an expression for noise. Every clip."""
    dark_frame: float = 0.25
    """A frame this much darker than the last is a missing measurement. Higher skips flashes. Set
    below anything that a room's light does between two frames."""

    # ARCA

    sample_interval: float = 1 / 15
    """Seconds between a window's samples. Shorter averages more noise out, at a cost. Paths."""
    template_window: float = 1.07
    """Seconds in the template's window. Longer drifts less, and fits change worse. Paths."""
    template_components: int = 6
    """Columns of U. More explain more change, so measuring is skipped more often. Tuning clips."""
    smoothness: float = 2.0
    """ARCA's lambda. Higher prefers slow components to strong ones. Every clip."""
    slow_refit_interval: float = 4 / 15
    """Seconds between refits, which the regions take in turn. Shorter learns sooner. Every clip."""
    slow_noise_floor: float = 1.5
    """The strength that displaces a generic movement. Lower learns more, noise included. Every
    clip."""

    # Measure and fuse

    max_unmeasured: float = 0.12
    """Seconds between measurements at most. Longer is faster, and misses small changes. Tuning
    clips."""
    max_uncertainty: float = 0.012
    """Sides of uncertainty in any point that call for the face network. Higher lags. Tuning
    clips."""
    max_eye_uncertainty: float = 0.006
    """The same for the eyes, whose small moves mean more. Higher misses quick blinks. Tuning
    clips."""
    misframing: float = 0.11
    """Sides off centre at which a face is measured again. Lower is more exact, and slower. Every
    clip."""
    occluded_below: float = 0.5
    """The visibility below which a point is occluded. By definition."""
    part_visible: float = 0.65
    """The mean visibility that a part needs to be read. Lower reads covers. By judgement."""
    jitter_share: float = 0.4
    """The part of the expected error that changes between frames. Higher is steadier. Paths."""
    drift: float = 0.0004
    """Sides that alignment drifts in a second. Higher follows the detectors' jitter. Paths."""
    depth_drift: float = 0.8
    """The share of a predicted change of depth that is uncertain. Lower lags in a turn. Tuning
    clips."""
    innovation_gate: float = 2.5
    """Jitter deviations beyond which an innovation is movement. Higher is steadier, and lags. Paths
    and clips."""
    occluded_precision: float = 1e-4
    """The weight in each frame of the detectors' guess under a cover. Higher forgets the person's
    own shape sooner. Tuning clips."""

    # Re-identification, and whom to follow

    identity_confidence: float = 0.975
    """Above it a face is sharp enough to tell whose it is. Lower splits people. Tuning clips."""
    blurring_speed: float = 2.0
    """Sides a second, above which a first view is not trusted. Higher splits people. Paths."""
    same_person: float = 0.43
    """The likeness of two views of one person. Higher splits people; lower joins them. Every
    clip."""
    max_nose_offset: float = 0.3
    """Face widths off the middle, about 35 degrees, within which a face can be told. Higher splits
    people as they turn. Every clip."""
    sudden_change: float = 3.0
    """Times the last residual that may be a cut. Lower checks identity more often. Every clip."""
    novel_view: float = 0.8
    """A view less like every kept one is kept too. Higher fills the gallery sooner. Every clip."""
    remembered_for: float = 2.5
    """Seconds that a lost person keeps their id: the promised two, and time to find them."""
    live_bend: float = 0.55
    """Expected errors by which a face must bend to be no picture. Lower believes noise. Every
    clip."""
    settling_time: float = 0.5
    """Seconds before a new track's bending counts. Shorter takes settling for life. Every clip."""
    live_memory: float = 20.0
    """Seconds that a person may keep perfectly still. By definition."""
    larger_rival: float = 1.1
    """Times larger that a face must be to take a picture's place. Lower lets equals swap. By
    judgement."""

    # The neutral face and expression

    rest_share: float = 0.6
    """How often a part of a face is at rest. Higher takes a first expression for the person. By
    judgement."""
    rest_noise: float = 0.1
    """How far a resting face wanders, as a share of its range. Higher reads less from a face. By
    judgement."""
    visit_time: float = 1.0
    """Seconds for which holding still is new evidence. Longer makes a held expression neutral. By
    judgement."""
    max_evidence: float = 4.0
    """Visits that the neutral face rests on. More is steadier, and outweighs the population. By
    judgement."""
    neutral_time: float = 3.0
    """Seconds over which a resting face's look is averaged. Longer follows the light less. By
    judgement."""
    dead_zone: float = 0.14
    """The share of a range that reads as 0. Higher hides cross-talk, and small movements. Tuning
    clips."""
    shut_lids: float = 0.2
    """cm between lids that are shut. Higher takes a squint for a blink. Pictures."""
    open_lids: float = 0.5
    """cm between lids that begin to hide the iris. Higher takes looking down for a blink. Tuning
    clips."""

    # Pose

    eye_backlash: float = 0.02
    """cm that the eyes may travel without turning the pose. Higher is steadier, and sticks.
    Paths."""
    resting_slack: float = 0.3
    """Degrees between the pose and the fit, at rest. Higher is steadier, and sticks. Paths."""
    expression_slack: float = 0.5
    """More degrees for each unit of expression. Higher resists expression, and sticks. Every
    clip."""
    max_slack: float = 4.0
    """Degrees at most. Higher lets the pose stick further from the fit. Every clip."""

    # Events

    blink_level: float = 0.5
    """The closure at which an eye is shut. Lower finds quick blinks, and squints. Tuning clips."""
    one_sided: float = 0.4
    """By how much a winking eye is more shut than the other. Lower takes smirks for winks. Tuning
    clips."""
    shortest_wink: float = 0.2
    """Seconds. Shorter takes uneven blinks for winks. By definition."""
    longest_blink: float = 1.0
    """Seconds, after which the eyes are closed. A wink may last twice as long. By definition."""
    nod_angle: float = 3.0
    """Degrees in each swing of a nod. Lower finds nods in talk. Tuning clips."""
    shake_angle: float = 4.5
    """The same for a shake of the head. Tuning clips."""
    swing_time: float = 0.7
    """Seconds in each at most. Longer takes looking round for a shake. By definition."""
    phase_trend: float = 0.12
    """Seconds over which a rise or a fall is judged. Longer is later, and surer. Every clip."""
    phase_levelled: float = 0.06
    """The share of its peak within which a feature has stopped. Higher ends onsets early. Every
    clip."""
    phase_hysteresis: float = 0.7
    """The share of a peak or a threshold at which it is left. Higher flickers. By definition."""
    gesture_match: float = 0.275
    """The share of the cost of not moving that a repeat may have. Higher finds false ones. Every
    clip."""


DEFAULTS = TrackerConfig()
