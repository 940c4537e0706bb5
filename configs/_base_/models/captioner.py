# What all captioners share. A model adds the LSTM's sizes and the configs of its Convnets.
vocabulary = dict(min_count=5, max_size=8800)
model = dict(type='Captioner', precision='auto', convnets=['ma', 'ml', 'sl'], beams=1)
