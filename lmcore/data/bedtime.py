"""Eight short stories to score the story model on (the sequel, Efficiency).

A large language model wrote them for this course, in the manner and the American spelling of the story model's
training text. The story model has read none of them.
"""

STORIES = (  # Eight short stories that the story model has never read.
    "Once upon a time, there was a little girl named Mia. She had a yellow kite with a long tail. One windy day, she "
    "took it to the top of the hill. The kite went up and up, but then it got stuck in a tree. Mia pulled and pulled, "
    "but it did not come down. A bird saw that she was sad. It flew to the tree and pushed the kite with its head. "
    "The kite fell on the grass. Mia was so happy that she gave the bird some of her bread.",
    'Ben and his dad wanted to make a cake for Mom. "Can I put in the eggs?" Ben asked. "Yes, but be careful," said '
    "Dad. Ben took an egg, but it fell on the floor and broke. He started to cry. Dad gave him a hug and said, "
    '"It is okay. We have more." They cleaned the floor and tried again. When Mom came home, the house smelled sweet. '
    "She ate a big piece and said it was the best cake in the world.",
    "There was a small frog who lived near a pond. All the other frogs liked to swim, but he was afraid of the water. "
    "Every day he sat on a rock and watched them play. One day, it began to rain. The rock got wet, and the frog fell "
    "in. He kicked his legs as hard as he could. To his surprise, he was swimming! His friends clapped and cheered. "
    "After that, he was always the first one in the pond.",
    "One morning, Sara found a box under her bed. It was old and very heavy. She asked her grandma what was inside. "
    '"Open it and see," Grandma said with a smile. Inside, there were lots of pictures of a little girl with a dog. '
    '"Who is that?" asked Sara. "That is me, when I was as small as you," said Grandma. They sat together and looked '
    "at the pictures until it was time for lunch.",
    "Once upon a time, a cat and a mouse lived in the same barn. The cat had a warm blanket, and the mouse had "
    "nothing. When winter came, the mouse was very cold. He was scared of the cat, but he went to her and asked for "
    "help. The cat thought for a moment. Then she moved over and let him sleep next to her. In the morning, the mouse "
    "brought her some cheese. They were good friends from that day on.",
    "Tom had a new toy truck. It was blue and it made a loud noise. His sister Anna wanted to play with it too, but "
    'Tom said, "No, it is mine!" Anna went to her room and built a big bridge with her blocks. Tom played alone, and '
    "soon he was bored. He knocked on her door and said he was sorry. Anna let him in. They took turns driving the "
    "truck over the bridge, and it was much more fun.",
    "A boy named Sam put a seed in the ground. He gave it some water and waited, but nothing happened. The next day he "
    'looked again, and there was still nothing. "Why does it not grow?" he asked. His mom told him that plants need '
    "time. So Sam gave it water every day. At last, he saw a tiny green leaf. By the summer, the flower was taller "
    "than he was. Sam felt very proud.",
    "It was night, and Lucy could not sleep. She heard a strange sound outside her window. She thought it might be a "
    "monster, so she hid under her blanket. The sound came again. Lucy took a deep breath and went to look. It was "
    "only a little puppy, lost in the garden! She called her dad, and they brought it inside. The next day, they found "
    "its owner, who said that Lucy could visit any time.",
)
