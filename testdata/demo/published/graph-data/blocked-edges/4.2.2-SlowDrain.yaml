to: 4.2.2
from: .*
name: SlowDrain
url: https://risks.example.com/slow-drain
message: Nodes with many volumes take an hour to drain.
matchingRules:
- type: Always
