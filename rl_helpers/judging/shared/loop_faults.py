"""What a witness finds in a loop.

A diagnosis states what was observed, and guesses at no cause. It holds no values: those go in the
error's text.
"""

from rl_helpers.checking.finding import Misstep


class OtherArgument(Misstep):
    """Your loop passes one of the lesson's functions something other than the task asks."""


class OtherSetting(Misstep):
    """One of the settings that you were given does not reach the place where it is needed."""


class OtherState(Misstep):
    """Your loop uses another state than the one that the task asks for there."""


class OtherAction(Misstep):
    """The action that your loop takes is not the one that it chose, records or learns about.
    Choose once for each step, and use that one action throughout."""


class TruncationPassedOn(Misstep):
    """You mark a step as terminated when it was not. Truncation calls for a reset, but the
    successor still has a value."""


class TerminationDropped(Misstep):
    """The episode terminated, but you do not pass that on."""


class OtherRow(Misstep):
    """You choose an action by something other than the current state's row of your latest table."""


class OtherCount(Misstep):
    """Your counts are not the task's. Each pair of a state and an action has its own, which lasts
    for the whole run and includes the step just taken."""


class OtherUpdate(Misstep):
    """A step does not change your table as the update rule says."""


class NoReset(Misstep):
    """You step on after an episode has ended. Termination and truncation both need a reset."""


class EarlyReset(Misstep):
    """You reset the environment in the middle of an episode. Go on from the successor, unless the
    step was terminated or truncated."""


class SameSeed(Misstep):
    """You give `reset` the same seed again, so your episodes are all made from the same random
    numbers. It needs none."""


class OnlyResets(Misstep):
    """Your loop resets the environment again and again, and never gets to another step."""


class TooManySteps(Misstep):
    """You take more than `steps` steps of the environment. They are counted over all episodes
    together."""


class TooFewSteps(Misstep):
    """You take fewer than `steps` steps of the environment."""


class RoundsMiscounted(Misstep):
    """Your loop does not go round as often as the task asks."""


class TooFewBatches(Misstep):
    """Your loop has fewer fresh batches scored than the task asks."""


class StepsMiscounted(Misstep):
    """You do not take as many steps with Adam as the task asks."""


class OtherBatchSize(Misstep):
    """Your batches do not have the size that you were given."""


class StaleParameters(Misstep):
    """Your loop uses older parameters where the task asks for the current ones."""


class ActionsNotFromActor(Misstep):
    """Your actions are not draws from the latest policy."""


class OtherNoise(Misstep):
    """Your draws do not come from the current normal distribution."""


class UpdateLost(Misstep):
    """Your loop does not go on from what `descend` returned. Keep all of it, start the next step
    from it, and return it at the end."""


class OtherOptimiser(Misstep):
    """You step with another optimiser than the one meant for those parameters."""


class NoGradient(Misstep):
    """Part of your gradient is zero, so those parameters never learn."""


class Ascending(Misstep):
    """You step up the loss. `descend` already goes against the gradient, and a loss already has
    its minus sign."""


class ScaledGradient(Misstep):
    """Your gradient is a multiple of the right one. Adam hides that, but the loss is not the
    task's: look at what you sum over, and what you divide by."""


class OtherGradient(Misstep):
    """One of your gradients is not that of the task's loss, for the latest batch and the latest
    parameters."""


class OtherRows(Misstep):
    """Your batch does not hold the steps of this update, each once."""


class OtherWeights(Misstep):
    """Your loss is given other weights or targets than the task asks."""


class TargetsMove(Misstep):
    """Your targets are made from newer parameters than the task's copy. That is renewed once in
    every `copy_every`, when the count is a multiple of it, and only then."""


class TargetsStale(Misstep):
    """The copy that makes your targets is not renewed when that is due: once in every `copy_every`,
    when the count is a multiple of it."""


class BatchReused(Misstep):
    """You learn twice from the same experience. Every update needs a fresh batch, and takes one
    step on the whole of it."""


class OptimiserRenewed(Misstep):
    """You make a new optimiser as you go, so Adam forgets its running means. Take every step with
    the same one."""


class OtherLength(Misstep):
    """Your stretches do not have the `length` that you were given."""


class TruncationIgnored(Misstep):
    """Your advantages run on from an episode that was cut short into the next one. Pass on
    `truncated` as well as `terminated`."""


class TruncationTerminates(Misstep):
    """Your advantages treat an episode that was cut short as terminated, but its last state still
    has a value. Pass the two flags on separately."""


class FlagsSwapped(Misstep):
    """You pass `terminated` and `truncated` the wrong way round."""


class EntropyIgnored(Misstep):
    """The entropy bonus has no effect on your gradient."""


class EntropyPunished(Misstep):
    """You subtract `entropy_loss`, which punishes entropy. It already has its sign."""


class RawWeights(Misstep):
    """Your weights are the advantages as they come. Standardise them."""


class StandardisedTargets(Misstep):
    """Your targets are made from the standardised advantages. The critic has to predict real
    returns, so make its targets before you standardise."""


class AdvantagesAsTargets(Misstep):
    """Your targets are the advantages alone. An advantage is measured from the state's value,
    which has to be added back."""


class BaselineIgnored(Misstep):
    """Your weights do not follow `baseline`. Pass it on to `episode_weights`."""


class StatesShifted(Misstep):
    """You pair each action with the state that it led to. It belongs with the state in which it
    was chosen."""


class OldPolicyMoved(Misstep):
    """Your old log-probabilities are not those of the actor that collected the stretch. Make the
    batch once for each update, before its first epoch."""


class OtherAdvantages(Misstep):
    """Your batch's weights or targets are not those of the latest stretch and critic."""


class OtherSettings(Misstep):
    """You pass `epsilon` and `beta` the wrong way round."""


class NotClipped(Misstep):
    """Your gradient is that of a loss with no clipping."""


class OtherPpoGradient(Misstep):
    """One of your steps does not go down the loss of `ppo_steps` for its rows."""


class EpochsMisdealt(Misstep):
    """An update should run `epochs` epochs, each of which uses every row exactly once, in
    minibatches of `size` rows. Yours does not."""


class NotShuffled(Misstep):
    """Two of your epochs use the rows in the same order. Shuffle them afresh for each."""


class OtherValues(Misstep):
    """The values behind your advantages are not the latest critic's: one number for each state of
    the stretch, and one for each next state."""


class StretchOverused(Misstep):
    """You go on learning from one stretch after its `epochs` epochs. Every update collects a fresh
    one."""


class StateNotAdvanced(Misstep):
    """Your current state does not move on. After a step, you still use the state from before it."""


class StateAdvancedEarly(Misstep):
    """You move your current state on too early: the successor is used where the state in which the
    action was taken belongs."""


class ResetStateDropped(Misstep):
    """After a reset, you go on with a state of the old episode. The new one begins in the state
    that `reset` returns."""


class UpdateSkipped(Misstep):
    """Your table learns nothing from one of its steps."""


class StopsWithEpisode(Misstep):
    """Your training stops when its first episode ends. It should reset and go on, until it has
    taken `steps` steps."""


class AlwaysLikeliest(Misstep):
    """You always take the likeliest action. The gradient is an expectation over the policy, so the
    actions have to be drawn from it."""


class ProbabilitiesForLogits(Misstep):
    """You pass probabilities where logits are expected, so the softmax is taken twice."""


class SharedNoise(Misstep):
    """Your draws share their noise. Every number needs a fresh draw of its own."""


class RowsMisaligned(Misstep):
    """Your batch's arrays each hold the right numbers, but in different orders, so a row mixes the
    entries of different steps."""


class BatchGrows(Misstep):
    """Your batch still holds the steps of earlier updates. Each update learns from its own
    alone."""


class PartOfBatch(Misstep):
    """You learn from a part of the batch at a time, such as one episode. An update takes one step
    on all of them together."""


class LastStateKept(Misstep):
    """Your batch holds each episode's last state, in which no action was taken, so it has more
    states than actions."""


class ReturnsOther(Misstep):
    """You do not return the parameters that the last step of Adam gave you."""


class NoAdam(Misstep):
    """You take no step with Adam. The task's update is `descend`, which returns the new
    parameters."""


class StartsElsewhere(Misstep):
    """Your first step of Adam does not start from the parameters that you were given."""


class ResultAsStep(Misstep):
    """You treat what `descend` returns as a step to add or subtract. It is the new parameters
    themselves."""
