// Puts strict mode's checks into a parsed template.
package main

import (
	"slices"
	"strconv"
	"text/template/parse"
)

// missingkey=error would also refuse {{if .a}}, which only tests for a field.
func requireFields(pipe *parse.PipeNode) {
	for _, command := range slices.Backward(pipe.Cmds) {
		name := callee(command)
		if slices.Contains(setup.Tests, name) || name == "and" || name == "or" || name == "not" {
			return
		}
		for index, argument := range command.Args {
			if index > 0 || len(command.Args) == 1 {
				command.Args[index] = required(argument)
			}
		}
		if name == "index" {
			command.Args[0] = parse.NewIdentifier("_index").SetPos(command.Pos)
		}
	}
}

func markMissing(pipe *parse.PipeNode) {
	if pipe == nil || len(pipe.Cmds) == 1 && callee(pipe.Cmds[0]) == "index" {
		return
	}
	if len(pipe.Cmds) > 1 || len(pipe.Cmds[0].Args) > 1 {
		requireFields(pipe)
	} else if owner, keys := fieldOf(pipe.Cmds[0].Args[0]); len(keys) > 0 {
		pipe.Cmds[0].Args[0] = call("_later", owner, keys...)
	}
}

func required(node parse.Node) parse.Node {
	if pipe, ok := node.(*parse.PipeNode); ok {
		requireFields(pipe)
	} else if owner, keys := fieldOf(node); len(keys) > 0 {
		return call("_index", owner, keys...)
	} else if owner != nil {
		return call("_now", owner, owner.String())
	}
	return node
}

func fieldOf(node parse.Node) (owner parse.Node, keys []string) {
	switch node := node.(type) {
	case *parse.DotNode:
		return node, nil
	case *parse.FieldNode:
		return &parse.DotNode{NodeType: parse.NodeDot, Pos: node.Pos}, node.Ident
	case *parse.VariableNode:
		return &parse.VariableNode{NodeType: parse.NodeVariable, Pos: node.Pos, Ident: node.Ident[:1]}, node.Ident[1:]
	case *parse.ChainNode:
		return node.Node, node.Field
	}
	return nil, nil
}

func call(function string, value parse.Node, texts ...string) parse.Node {
	at := value.Position()
	command := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at}
	command.Args = []parse.Node{parse.NewIdentifier(function).SetPos(at), value}
	for _, text := range texts {
		command.Args = append(command.Args, &parse.StringNode{NodeType: parse.NodeString, Pos: at, Quoted: strconv.Quote(text), Text: text})
	}
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: []*parse.CommandNode{command}}
}
