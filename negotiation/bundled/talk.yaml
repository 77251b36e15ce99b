# What a talking partner says. It speaks only of what both sides can see.
format_version: 1
opening:
  - Hello! Here is where I would like to start.
  - Thanks for meeting me. This is my opening proposal.
first_reply:
  - Thanks for the offer. I see it differently, so here is what I have in mind.
  - Hello, and thank you. That does not work for me, but this would.
holding:
  - I need to stay where I am for now. What could you move on?
  - I have thought about it, and my offer stands.
  - I am not ready to go further yet. Can you come a little closer?
matching:
  - I can agree to {value} for {issue}. In return, I need the rest as it is here.
  - "Let me meet you on {issue}: {value} it is. Does the rest work for you?"
moving:
  - Here is another way to do it, with {value} for {issue}.
  - How about this? I have changed {issue} to {value}.
closing:
  - We are nearly out of time, so please look at this one closely.
  - There is little time left. I hope we can settle on this.
accepting:
  - That works for me. We have a deal.
  - Agreed, and thank you.
ending:
  - I am sorry, but I cannot make this work.
matching_item:
  - We can share {issue} your way. Does the rest work for you?
moving_item:
  - How about this? I have changed how we share {issue}.
rejecting:
  - I am sorry, but that does not work for me.
entering:
  - I have entered the deal on my side.
greeting:
  - Hello! I hope we can find something that suits us both.
chatting:
  - Which of these matters most to you?
  - Tell me a little more before we settle anything.
  - Is there anything here that you could do without?
  - Some of this matters more to me than the rest, so we may be able to trade.
  - What would a fair deal look like to you?
waiting:
  - My offer is on the table. Take it, or send me one of your own.
  - Have a look at my offer, and tell me with one of yours what you would change.
inviting:
  - Send me an offer, and I will answer it.
  - What do you propose? Put it in an offer.
