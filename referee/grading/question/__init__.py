"""What the grounds of the default standard work with. Start at `case`.

task             one gold with its question and real rows, shared by all the answers to it
case             one answer against it, and how that reacts to an edit of the rows
bases            the rows that are edited
series           the reaction to several edits together
stand_ins        what excuses an answer that reads other columns than the gold. It asks:
  redundancy       whether a column copies another or counts rows, or a condition implies another
  named_rows       whether the answer has another name for the gold's row
  donors           whether two columns go together in the real rows
  neighbours       whether it also agrees with the gold when the question is varied
spellings        what excuses one that spells a value as the question does
counterexample   the few rows that show a rejection
"""
