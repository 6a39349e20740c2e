"""The mathematics of the course in NumPy, one idea a module, written to be read.

Course reading, by the chapter that first teaches it:

     1  Neurons           scalar, graph, gradient_check
     2  Loss              tensor, shapes, functions, losses, layers, training
     3  Optimisers        optimisers, schedules
     4  Regularisation    (`Dropout` in layers, and weight decay in optimisers)
     5  Normalisation     initialisers, norms
     6  Embeddings        embeddings, sequence_models
     7  Convolutions      convolutions
     8  Recurrence        recurrent, joining
     9  Gates             (`LSTM` and `GRU` in recurrent)
    10  Attention         attention
    11  The Transformer   positions, transformer
    12  Autoencoders      autoencoders, quantisers, measures
    13  GANs              adversarial
    14  Diffusion         diffusion, flow
    15  Prediction        probability, ngram
    15  Tokens            matching, bpe, tokenizer, tokenizer.splitting, pieces
    15  Training          scoring
    15  Decoding          sampling, generation, beam
    15  Serving           reading
    15  Constraints       automata.automaton, constraints, masking
    15  Scaling           scaling
    15  Speech            speech
        The sequel        sequel

The lessons use these, and you need not read them:

    Data                  data
    Loading models        pretrained
    Mimi                  pretrained.mimi
    The pattern compiler  automata, schema
    Speed                 speed, products, bpe.speed, tokenizer.shortcuts, automata.index
    Plumbing              arrays, parts

What is there for speed gives the same results as the plain form that it stands in for, and is tested against it.
"""
